package io.powermon.agent.cli;

/** Spelled as on the command line. */
enum OutputFormat {
    text,
    json
}
