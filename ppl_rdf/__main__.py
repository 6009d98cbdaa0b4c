from ppl_rdf.cli import main

raise SystemExit(main())
