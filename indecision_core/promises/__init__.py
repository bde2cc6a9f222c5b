"""What a finite sample can promise about new cases. The arguments are written out in docs/methods.md."""
