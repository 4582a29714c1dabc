"""`python -m hiernum`, the form that `accelerate launch -m` takes."""

from hiernum.cli import main

if __name__ == "__main__":
    main()
