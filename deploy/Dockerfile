# From the root of the checkout: docker build -f deploy/Dockerfile -t tidegate .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git openssh-client && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home tidegate && install -d -o tidegate /home/tidegate/.cache
COPY --from=build /source/target/release/tidegate /usr/local/bin/
USER 10001
WORKDIR /home/tidegate
ENV HOME=/home/tidegate PORT=8080 TIDEGATE_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["tidegate"]
CMD ["serve"]
