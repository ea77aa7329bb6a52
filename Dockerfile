# A classroom on port 7860, which is also what Hugging Face Spaces expects. See docs/hosting.md.
FROM python:3.13-slim

RUN useradd --create-home --uid 1000 lab && install --directory --owner lab /app
USER lab
WORKDIR /app
COPY --chown=lab . .

# Installs everything, downloads the default model, and computes what the pages first show.
RUN PIP_NO_CACHE_DIR=1 python run.py warm sentiment

EXPOSE 7860
# A Space is reached only through its proxy, whose word on the visitor's address can therefore be trusted.
ENTRYPOINT ["sh", "-c", "exec env ${SPACE_HOST:+FORWARDED_ALLOW_IPS=*} python run.py app --no-browser --host 0.0.0.0 --port 7860 ${SPACE_HOST:+--url https://$SPACE_HOST} \"$@\"", "lab"]
