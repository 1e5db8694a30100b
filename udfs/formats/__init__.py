"""Reading and writing the field's file formats, from and to streams."""
