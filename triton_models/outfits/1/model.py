from stylestream.triton.backend import OutfitsModel


class TritonPythonModel(OutfitsModel):
    """Triton loads the class of this name."""
