environmentType: development
size: 1
