"""What each preprocessing stage did, in one line."""

from btc.preprocessing import Prepared


def stage_captions(prepared: Prepared) -> list[tuple[str, str, str]]:
    """(stage, title, caption) for each stage that ran, in order."""
    settings = prepared.settings
    captions = {
        "grey": ("Grey", "Stretched to 0-255"),
        "trim": ("Trim", "Border and toolbars go"),
        "resize": ("Input", f"{settings.size} px, ÷ 255"),
    }
    if settings.white_percentile:
        captions["brighten"] = "Brighten", f"Top {100 - settings.white_percentile:g}% to white"
    if crop := settings.crop:
        found = prepared.contour is not None
        captions |= {
            "blur": ("Blur", f"{crop.blur} × {crop.blur} Gaussian"),
            "threshold": ("Threshold", f"Above {crop.threshold} is tissue"),
            "erode": ("Erode", "Specks vanish"),
            "dilate": ("Dilate", "The rest grows back"),
            "contour": ("Contour", "With extreme points" if found else "None found"),
            "crop": (
                "Crop",
                "{} × {} px kept".format(*prepared.box.size) if found else "Not cropped",
            ),
        }
    return [(stage, *captions[stage]) for stage in prepared.stages]
