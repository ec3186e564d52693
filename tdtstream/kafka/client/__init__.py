"""aiokafka, made safe to use: deadlines on its calls, and errors that name their cause."""
