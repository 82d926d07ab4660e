FROM python:3.13-slim-trixie
# Backups need a pg_dump that is no older than compose.yaml's server.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client-17 && rm -rf /var/lib/apt/lists/*
RUN useradd --system --create-home --home-dir /var/lib/casino casino
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src
USER casino
WORKDIR /var/lib/casino
ENV CASINO_DATA_DIR=/var/lib/casino PYTHONUNBUFFERED=1
VOLUME /var/lib/casino
EXPOSE 8000
ENTRYPOINT ["casino"]
CMD ["serve", "--host", "0.0.0.0"]
