FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

# Alpine has root certificates, and the shell that CI runners expect.
FROM alpine:3.22
COPY --from=build /src/bin/assay /usr/local/bin/assay
RUN adduser -D -u 65532 assay && install -d -o assay /work
USER 65532
WORKDIR /work
ENTRYPOINT ["assay"]
