from reviewer.cli.main import main

main(prog_name="reviewer")
