package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.CannedServer.Asked;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest {
  private static final CannedServer BERTH = new CannedServer();
  private static final String EMPTY = "{\"items\": [], \"total\": 0}";
  private static final String FOUND = "{\"found\": true, \"why\": %s}";
  private static final String WHY =
      """
      {"namespace": "lab", "pod": "late", "state": "Waiting", "reason": "NoRoom", "addedLater": 1,
       "cause": "No node has room.", "summary": "All 40 nodes are full.", "decisions": [],
       "remedy": "Uncordon n3.", "remedyChecked": true, "commands": ["kubectl uncordon n3"],
       "otherCommands": ["kubectl uncordon n4", "kubectl uncordon n5"],
       "tree": {"kind": "queue", "name": "%s", "state": "Info", "diagnostic": "", "count": 0, "nodes": [],
         "figures": [{"name": "waitingPods", "value": "3"}],
         "children": [{"kind": "nodes", "name": "", "state": "Rejected", "diagnostic": "short of room",
           "count": 40, "nodes": ["n1", "n2"], "children": [],
           "figures": [{"name": "required", "resource": "cpu", "value": "4"},
                       {"name": "required", "resource": "memory", "value": "8Gi"},
                       {"name": "available", "resource": "cpu", "value": "500m"}]}]}}
      """;

  @AfterAll
  static void stop() {
    BERTH.close();
  }

  @BeforeEach
  void forget() {
    BERTH.asked();
  }

  @Test
  void whyLeadsWithOneSentenceAndWhatWouldChangeIt() {
    BERTH.answers(FOUND.formatted(WHY.formatted("research")));

    assertThat(run("why", "pod/late", "-n", "lab").output())
        .isEqualToNormalizingNewlines(
            """
            No node has room.
            What would change it: Uncordon n3.
              kubectl uncordon n3
              # For the second option: kubectl uncordon n4 && kubectl uncordon n5

            All 40 nodes are full.

            lab/late: Waiting (NoRoom)
              - queue research
                  waiting pods 3
                - nodes [Rejected]: short of room
                    cpu: required 4, available 500m
                    memory: required 8Gi
                    on n1, n2 and 38 more
            """);
    assertThat(BERTH.asked())
        .extracting(Asked::uri)
        .containsExactly("/api/v1/why?name=pod%2Flate&namespace=lab");
  }

  @Test
  void anUnknownPodIsOneSentenceAndAFailureWhereasAnUnmanagedOneIsAnAnswer() {
    String answer =
        "{\"namespace\": \"lab\", \"pod\": \"x\", \"state\": \"%s\", \"cause\": \"Plain.\", \"summary\": \"Plain.\", \"commands\": [], \"otherCommands\": [], \"decisions\": []}";
    BERTH
        .answers(FOUND.formatted(answer.formatted("Unknown")))
        .answers(FOUND.formatted(answer.formatted("Unmanaged")));

    assertThat(run("why", "x", "-nlab")).isEqualTo(new Cli(1, "Plain.%n".formatted(), ""));
    assertThat(run("why", "x", "-nlab")).isEqualTo(new Cli(0, "Plain.%n".formatted(), ""));
  }

  @Test
  void aWorkloadIsLeftToTheServiceAndAnswersInTheShapeOfAPod() {
    String answer =
        """
        {"found": true, "namespace": "lab", "kind": "Job", "name": "train", "runningPods": 0,
         "waitingPods": 2, "message": "Two wait.", "why": %s}
        """
            .formatted(WHY.formatted("research"));
    BERTH.answers(answer).answers(answer);

    assertThat(run("why", "job", "train", "-nlab").output())
        .contains("lab/late: Waiting")
        .endsWith("Two wait.%n".formatted());
    JsonNode json = run("why", "job/train", "-nlab", "-ojson").json();

    assertThat(json.get("reason").asText()).isEqualTo("NoRoom");
    assertThat(json.at("/workload/waitingPods").asInt()).isEqualTo(2);
    assertThat(BERTH.asked())
        .extracting(Asked::uri)
        .containsExactly(
            "/api/v1/why?name=job%20train&namespace=lab",
            "/api/v1/why?name=job%2Ftrain&namespace=lab");
  }

  @Test
  void aControllerWithoutPodsIsAnAnswerAndAnUnknownWorkloadAFailure() {
    String answer =
        "{\"found\": %s, \"namespace\": \"lab\", \"name\": \"x\", \"message\": \"Plain.\"}";
    BERTH.answers(answer.formatted("true, \"kind\": \"Job\"")).answers(answer.formatted("false"));

    assertThat(run("why", "job/x", "-nlab")).isEqualTo(new Cli(0, "Plain.%n".formatted(), ""));
    assertThat(run("why", "job/x", "-nlab")).isEqualTo(new Cli(1, "Plain.%n".formatted(), ""));
  }

  @ParameterizedTest
  @CsvSource({
    "decisions --pod pod/x -nlab, decisions?namespace=lab&pod=x&",
    "decisions --pod research/x -A, decisions?namespace=research&pod=x&",
    "decisions --workload jobs.batch/train -nlab, decisions?namespace=lab&workload=train&",
    "decisions --node node/n1, decisions?node=n1&",
    "workloads -A --queue queue.berth.dev/ml, workloads?queue=ml&"
  })
  void aFilterTakesANameAsKubectlPrintsIt(String words, String asked) {
    BERTH.answers(EMPTY);

    run(words.split(" ")).output();

    assertThat(BERTH.asked().get(0).uri()).startsWith("/api/v1/" + asked);
  }

  @Test
  void controlCharactersNeverReachTheTerminalAndSurviveInJson() {
    String name = "a\\u001b[2J\\u009b\\u202e\\r\\nb";
    BERTH
        .answers(FOUND.formatted(WHY.formatted(name)))
        .answers(page(node(name), null))
        .answers(400, "{\"error\": \"" + name + "\"}")
        .answers(FOUND.formatted(WHY.formatted(name)));

    String text =
        run("why", "late", "-nlab").output() + run("nodes").output() + run("status").err();
    Cli json = run("why", "late", "-nlab", "-o", "json");
    String usage = run("nodes", "a\u001b[2J").err();

    assertThat(text).contains("queue a\\u001b[2J\\u009b\\u202e\\u000d\\u000ab");
    assertThat(text + json.out() + usage).matches("[ -~\\n]*");
    assertThat(json.json().at("/tree/name").asText()).isEqualTo("a\u001b[2J\u009b\u202e\r\nb");
    assertThat(json.json().has("addedLater")).isTrue();
  }

  @Test
  void aListIsReadToItsLastPageAndAligned() {
    BERTH.answers(page(node("n1"), "n1&")).answers(page(node("node-two"), null));

    assertThat(run("nodes", "--rack", "r1").output())
        .isEqualToNormalizingNewlines(
            """
            NAME       ZONE   RACK   SCHEDULABLE   CPU   MEMORY   NVIDIA.COM/GPU   HELD    QUEUES
            n1         -      r1     yes           2/8   0/1Gi    0/4              cpu=1   lab
            node-two   -      r1     yes           2/8   0/1Gi    0/4              cpu=1   lab
            """);
    assertThat(BERTH.asked().get(1).uri()).contains("rack=r1").endsWith("continue=n1%26");
  }

  @Test
  void aWorkloadShowsTheRanksAndEntitlementOfAllItsUnits() {
    BERTH.answers(
        page(
            """
            {"rank": 2, "lastRank": 9, "namespace": "lab", "name": "sweep", "queue": "q", "state": "Partial",
             "runningPods": 5, "waitingPods": 1, "requests": {}, "priority": 0, "score": -0.25, "entitled": false,
             "entitledPods": 4, "createdAt": "2020-01-01T00:00:00Z", "pod": "sweep-5", "reason": "NoRoom"}
            """,
            null));

    assertThat(run("workloads", "-A").output())
        .containsPattern("\n2-9 +lab +sweep +q +Partial +5/6 +0 +-0.250 +4/6 +\\d+d +NoRoom");
  }

  @Test
  void anInvalidQueueIsListedWithItsProblem() {
    String queue =
        """
        {"name": "%s", "state": "%s", "problem": "max is wrong", "leaf": true, "warnings": [],
         "guarantee": {}, "maximum": {}, "usage": {}, "borrowing": {}, "limits": {}}
        """;
    BERTH.answers(
        page(queue.formatted("new", "Invalid") + "," + queue.formatted("old", "Running"), null));

    Cli queues = run("queues");

    assertThat(queues.output()).containsPattern("new +Invalid .*\\Rold +Running,Invalid ");
    assertThat(queues.err().lines())
        .containsExactly(
            "Warning: queue new is invalid: max is wrong",
            "Warning: queue old is invalid: max is wrong. Its last valid spec stays in force");
  }

  @ParameterizedTest
  @CsvSource({
    "reservations, reservation x",
    "partitions, partition x",
    "status, the SchedulingPolicy"
  })
  void anyOtherInvalidObjectIsWarnedOf(String command, String object) {
    BERTH.answers(
        """
        {"items": [{"name": "x", "phase": "Invalid", "problem": "a slip", "warnings": []}], "total": 1,
         "version": "1", "leader": {"self": true}, "watches": [], "policyProblem": "a slip"}
        """);

    assertThat(run(command).err().lines())
        .containsExactly("Warning: " + object + " is invalid: a slip");
  }

  @Test
  void anEmptyListIsANoteOrEmptyJson() {
    BERTH.answers(EMPTY).answers(EMPTY);

    assertThat(run("workloads", "-nlab"))
        .isEqualTo(new Cli(0, "", "No workloads found in namespace lab.%n".formatted()));
    assertThat(run("workloads", "-nlab", "-ojson").json().toString())
        .isEqualTo("{\"items\":[],\"total\":0}");
  }

  @Test
  void aNodesDecisionsComeFromEveryNamespaceUnlessOneIsGiven() {
    BERTH.answers(EMPTY).answers(EMPTY);

    run("decisions", "--node=n1", "--outcome=evicted").output();
    run("-n", "status", "decisions", "--node=n1", "--limit=3").output();

    assertThat(BERTH.asked())
        .extracting(Asked::uri)
        .containsExactly(
            "/api/v1/decisions?node=n1&outcome=Evicted&limit=50",
            "/api/v1/decisions?namespace=status&node=n1&limit=3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "why",
        "why job/",
        "why a b c d",
        "decisions --pod=job/train",
        "why ..",
        "nodes -o yaml",
        "decisions --limit=0",
        "decisions 7 --pod=a"
      })
  void wrongUsageAsksNothing(String words) {
    assertThat(run(words.split(" ")).exitCode()).isEqualTo(2);
    assertThat(BERTH.asked()).isEmpty();
  }

  private static String node(String name) {
    return """
        {"name": "%s", "rack": "r1", "host": "h", "schedulable": true, "used": {"cpu": "2"}, "held": {"cpu": "1"},
         "allocatable": {"cpu": "8", "memory": "1Gi", "hugepages-2Mi": "1Gi", "nvidia.com/gpu": "4"},
         "queues": {"lab": {"cpu": "2"}}}
        """
        .formatted(name);
  }

  private static String page(String item, String next) {
    return "{\"items\": [%s], \"total\": 2%s}"
        .formatted(item, next == null ? "" : ", \"continue\": \"" + next + "\"");
  }

  private static Cli run(String... args) {
    return Cli.run(
        Stream.concat(Stream.of(args), Stream.of("--server=" + BERTH.url()))
            .toArray(String[]::new));
  }
}
