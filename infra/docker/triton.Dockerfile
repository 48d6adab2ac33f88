FROM nvcr.io/nvidia/tritonserver:25.10-py3
COPY . /source
# The Python backend of the release that we test with needs NumPy 1, so this one gets it too.
RUN pip install --no-cache-dir --ignore-installed /source "numpy<2"
CMD ["tritonserver", "--model-repository=/models"]
