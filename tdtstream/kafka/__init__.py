"""The daemon, and everything else that talks to Kafka. Each part imports only those below it.

tools       What an operator runs beside the daemon: check, send, dead-letters and state export.
roles       The analyser, the detector and the viewer.
state       The detector's journal and snapshots, as Kafka records.
stage       The transactional loop in which the analyser and the detector both run.
deployment  The names, Kafka topics, health and lag that all the roles share.
client      Connecting, reading and writing, around aiokafka.
"""
