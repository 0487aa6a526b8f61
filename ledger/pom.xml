<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.powermon</groupId>
    <artifactId>powermon</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>powermon-ledger</artifactId>
  <description>The energy ledger and its reports, on SQLite or PostgreSQL</description>

  <dependencies>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-energy</artifactId>
    </dependency>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-crds</artifactId>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-database-postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <!-- javac warns without the annotations that the driver's classes carry. -->
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.52.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
  </dependencies>
</project>
