package io.powermon.operator.monitor;

/** Why the operator cannot give a monitor the agents that it asks for. */
record Blocker(String reason, String message) {}
