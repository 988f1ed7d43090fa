# Fails each time that it is loaded.
raise "while loading"
