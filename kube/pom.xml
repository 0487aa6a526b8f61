<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.powermon</groupId>
    <artifactId>powermon</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>powermon-kube</artifactId>
  <description>The Kubernetes client and the leader election of the operator and the meter</description>

  <dependencies>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-energy</artifactId>
    </dependency>
    <!-- Each program brings it, with the HTTP client of its choice. -->
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
