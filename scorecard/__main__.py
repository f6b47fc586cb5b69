from scorecard.cli.module import main

if __name__ == "__main__":
    main()
