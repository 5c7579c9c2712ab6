from mattock.cli import main

raise SystemExit(main())
