"""RabbitMQ and Kafka: writing to them, which needs no engine, and storing what they carry."""
