from bridge.cli import main

main(prog_name="sensebridge")
