apiVersion: networks.blanketops.dev/v1
kind: Route
metadata: [
