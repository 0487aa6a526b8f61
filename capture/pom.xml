<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.powermon</groupId>
    <artifactId>powermon</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>powermon-capture</artifactId>
  <description>Records what devices answer to the agent or the meter, and replays it</description>

  <dependencies>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-energy</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
