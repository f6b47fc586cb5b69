from scorecard.cli.interruption import without_a_traceback

if __name__ == "__main__":
    with without_a_traceback():
        from scorecard.cli.module import main

        main()
