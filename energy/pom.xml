<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.powermon</groupId>
    <artifactId>powermon</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>powermon-energy</artifactId>
  <description>From readings to joules: components, integration and plausibility, with no I/O</description>
</project>
