from flatlang.cli.main import main

main()
