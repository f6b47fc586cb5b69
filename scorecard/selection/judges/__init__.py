"""What a study says of its judges: whom they alone would choose, and how they compare with people."""
