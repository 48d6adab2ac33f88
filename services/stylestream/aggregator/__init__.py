"""The last stages: codewords are assigned, photos stored and windows rolled up."""
