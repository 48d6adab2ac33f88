FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home stylestream \
    && install --directory --owner stylestream /models /home/stylestream/.cache
USER stylestream
WORKDIR /home/stylestream
ENTRYPOINT ["stylestream"]
