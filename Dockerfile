FROM python:3.11-slim AS base
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 SPILLCAST_STORE=/store
RUN useradd --uid 10001 --create-home spillcast && install -d -o spillcast /store
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY service service
COPY training training
COPY model_store model_store

FROM base AS training
RUN pip install --constraint constraints.txt '.[cluster]'
USER 10001
WORKDIR /home/spillcast
ENTRYPOINT ["spillcast-train"]
CMD ["all"]

FROM base AS service
RUN pip install --constraint constraints.txt .
USER 10001
WORKDIR /home/spillcast
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
  CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/ready')"]
# All interfaces of the container; what reaches it is set where its port is published.
CMD ["spillcast", "serve", "--host", "0.0.0.0"]
