environmentType: production
size: 2
