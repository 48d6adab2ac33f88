from stylestream.triton.backend import DetectorModel


class TritonPythonModel(DetectorModel):
    """Triton loads the class of this name."""
