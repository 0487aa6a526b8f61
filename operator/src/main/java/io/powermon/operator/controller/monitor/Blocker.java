package io.powermon.operator.controller.monitor;

/** Why the operator cannot give a monitor the agents that it asks for. */
record Blocker(String reason, String message) {}
