# docker build -t texsom .
# docker run --init -p 127.0.0.1:8501:8501 -v texsom:/workspace texsom
#
# It prints a link with a secret token. docs/sharing.md says how to let others in.
FROM python:3.11-slim

WORKDIR /opt/texsom
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
RUN useradd --create-home --uid 1000 texsom && install -d -o texsom -g texsom /workspace

USER texsom
WORKDIR /workspace
# Compiled kernels go to the volume, since this user cannot write beside the code.
ENV TEXSOM_WORKSPACE=/workspace NUMBA_CACHE_DIR=/workspace/compiled
VOLUME /workspace
EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
CMD ["texsom", "serve", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
