package io.powermon.operator.controller.monitor.model;

/** Why the operator cannot give a monitor the agents that it asks for. */
public record Blocker(String reason, String message) {}
