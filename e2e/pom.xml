<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.powermon</groupId>
    <artifactId>powermon</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>powermon-e2e</artifactId>
  <description>Simulated hardware, and the tests that need real parts. Never shipped.</description>

  <dependencies>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-agent</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-crds</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.powermon</groupId>
      <artifactId>powermon-ledger</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <version>1.64.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
      <version>${fabric8.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- e2e/bin/run-tests turns this on once the tools are installed; -Dgroups picks the tiers. -->
    <profile>
      <id>e2e</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <failIfNoTests>true</failIfNoTests>
              <trimStackTrace>true</trimStackTrace>
              <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
            </configuration>
            <executions>
              <execution>
                <id>real-parts</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
