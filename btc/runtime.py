"""Runs a model's exported graph on LiteRT, without TensorFlow."""

import threading
from typing import Any, NamedTuple

from ai_edge_litert.interpreter import Interpreter

from btc.parallel import CORES
from btc.scan import Floats

_cores = threading.Semaphore(CORES)


class Outputs(NamedTuple):
    """`maps` is one coarse Grad-CAM map a class: (classes, rows, columns), all >= 0."""

    logits: Floats
    maps: Floats


class Runtime:
    """Call it with one input of (size, size, 3), from any thread. `shape` is (size, classes)."""

    def __init__(self, graph: bytes) -> None:
        self._graph = graph
        first = self._new_runner()
        self._idle = [first]
        size = first.get_input_details()["image"]["shape"][1]
        self.shape = int(size), int(first.get_output_details()["logits"]["shape"][0])

    def __call__(self, image: Floats) -> Outputs:
        with _cores:
            try:
                runner = self._idle.pop()
            except IndexError:  # An interpreter serves one thread at a time.
                runner = self._new_runner()
            outputs = Outputs(**runner(image=image[None]))
            self._idle.append(runner)
        return outputs

    def _new_runner(self) -> Any:
        interpreter = Interpreter(model_content=self._graph)
        interpreter.allocate_tensors()  # Now, or LiteRT's one log line lands among the results.
        return interpreter.get_signature_runner()
