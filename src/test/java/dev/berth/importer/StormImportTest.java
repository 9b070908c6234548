package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StormImportTest {
  private static final String POOLS = "resource.aware.scheduler.user.pools: ";

  @TempDir Path directory;

  @Test
  void eachPoolBecomesAGuaranteeWithNoMaximum() {
    Imported result =
        Imported.by(
            "storm",
            "deploy/examples/import/storm.yaml",
            "--namespaces=deploy/examples/import/namespaces.yaml");

    assertThat(result.queue("airflow", ""))
        .isEqualTo("{'guarantee':{'cpu':'10','memory':'8Gi'},'namespaces':['pipelines']}");
    assertThat(result.queue("alerts", "/guarantee"))
        .isEqualTo("{'cpu':'2.5','memory':'1500Mi','nvidia.com/gpu':'2'}");
    assertThat(result.policy(""))
        .isEqualTo("{'order':'GuaranteeCpuMemory','flakyNodes':{'avoidFor':'900s'}}");
    assertThat(result.report()).contains("storm.scheduler");
  }

  @Test
  void nobodyElseGainsAPool() throws IOException {
    Imported result =
        Imported.by(
            "storm",
            write("pools.yaml", POOLS + "{default: {cpu: 100}, U_1: {memory: 1, slots: 2}}"),
            "--namespaces=" + write("people.yaml", "users: {U_1: shared, u2: shared}"));

    assertThat(result.queueNames()).containsExactly("u-1", "user-default");
    assertThat(result.queue("u-1", "")).isEqualTo("{'guarantee':{'cpu':'0','memory':'1Mi'}}");
    assertThat(result.report())
        .contains("for namespace shared", "who may use the pool of default", "U_1.slots");
  }

  @Test
  void aClosedClusterStaysClosed() throws IOException {
    Imported result =
        Imported.by(
            "storm",
            write("storm.yaml", "nimbus.users: [u1, u3]\nui.password: hunter2"),
            write("pools.yaml", POOLS + "{u1: {cpu: 100}, u2: {cpu: 100}}"),
            "--namespaces=" + write("people.yaml", "users: {u1: n1, u2: n2, u3: n3}"));

    assertThat(result.queue("u1", "/namespaces")).isEqualTo("['n1']");
    assertThat(result.queue("u2", "/namespaces")).isEmpty();
    assertThat(result.queue("no-pool", "")).isEqualTo("{'namespaces':['n3']}");
    assertThat(result.queue("default", "/state")).isEqualTo("'Stopped'");
    assertThat(result.report()).contains("ui.password").doesNotContain("hunter2");
  }

  @Test
  void jsonIsOneList() {
    assertThat(
            Cli.run("import", "storm", "deploy/examples/import/storm.yaml", "-o", "json")
                .json()
                .at("/items"))
        .extracting(item -> item.path("kind").asText())
        .containsExactly("Queue", "Queue", "SchedulingPolicy");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "{u1: {cpu: -1}}|u1.cpu is -1: expected a number",
        "{u1: {memory: 8G}}|u1.memory is \"8G\": expected a number",
        "{u1: 4}|u1 is 4: expected resources",
        "{u1: {}, u1: {}}|\"u1\" is given twice",
        "{}|there is no pool"
      })
  void badPoolsAreRefused(String pools, String message) throws IOException {
    Cli run = Cli.run("import", "storm", write("pools.yaml", POOLS + pools));

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("pools.yaml", message);
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text).toString();
  }
}
