from memarch.interfaces.cli.main import main

main()
