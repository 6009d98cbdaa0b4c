from ppl_rdf.cli import command

raise SystemExit(command())
