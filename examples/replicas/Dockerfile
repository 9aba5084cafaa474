# Build from the top of the repository: docker build -f examples/replicas/Dockerfile -t openclaw .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags stdjson -trimpath -ldflags='-s -w' -o /openclaw ./cmd/openclaw

FROM debian:stable-slim
# The folders exist so that a new volume that is mounted on one belongs to the user.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tzdata curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 openclaw \
    && install -d -o openclaw -g openclaw -m 700 /state /state/workspace /state/clawkit /state/clawkit/media
COPY --from=build /openclaw /usr/local/bin/openclaw
USER openclaw
WORKDIR /home/openclaw
ENV OPENCLAW_STATE_DIR=/state
EXPOSE 18789
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:18789/healthz"]
ENTRYPOINT ["openclaw"]
CMD ["gateway", "--bind", "lan"]
