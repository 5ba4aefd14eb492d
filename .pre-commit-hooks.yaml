- id: blanketops-check
  name: blanketops check
  description: Validates BlanketOps resources. It needs the blanketops command on the PATH.
  entry: blanketops check
  language: system
  files: (?i)\.(ya?ml|json)$
  # References and kustomize patches reach across files, so it checks folders and not only what has changed.
  pass_filenames: false
  args: [--allow-empty, .]
