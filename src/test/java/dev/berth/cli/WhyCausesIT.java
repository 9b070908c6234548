package dev.berth.cli;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.decision.Advice;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClassBuilder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * One cluster in which pods wait for all sorts of causes at once. For each, {@code why} must lead
 * with the true one and give its numbers, and the pod's Event must agree.
 */
@RealCluster
class WhyCausesIT {
  // A device for each contest, so that none disturbs another.
  private static final String FPGA = "example.com/fpga";
  private static final String NIC = "example.com/nic";
  private static final String TAPE = "example.com/tape";

  private static final String GPUS_TAKEN = "too little nvidia.com/gpu free (2 of 6 nodes)";

  /**
   * @param words what the summary and the Event must say
   * @param details what the remedy or the tree must say
   */
  private record Cause(Pod pod, String reason, List<String> words, List<String> details) {
    void detailed(String... texts) {
      details.addAll(List.of(texts));
    }
  }

  private final List<Cause> causes = new ArrayList<>();
  private Cluster cluster;

  @Test
  void whyNamesTheTrueCauseWithItsNumbers(Cluster cluster) {
    this.cluster = cluster;
    buildTheCluster();
    mistakes();
    impossibleRequests();
    fullNodes();
    gangs();
    maximums();
    evictionsInTheWay();

    causes.forEach(this::check);

    cluster.declare(policy().eviction("mode", "Observe"));
    cluster.declare(queue("newcomer").guarantee(FakeNode.GPU, 1));
    Workload watched = Workload.named("newcomer", "watched").gpus(1);
    check(waits(watched, "EvictionOff", "eviction is not enforced", GPUS_TAKEN));
  }

  @Test
  void theCommandsOfARemedyStartThePod(Cluster cluster) throws Exception {
    this.cluster = cluster;
    cluster.create(
        node("plain").resource(NIC, "1").build(),
        node("tainted").gpus(8).taint(FakeNode.GPU, "", "NoSchedule").build(),
        node("pooled").label("pool", "fpga").resource(FPGA, "4").build());
    cluster.declare(
        queue("lab").max("cpu", 2),
        queue("closed"),
        queue("shared").with("submitters", "namespaces", List.of("friend")),
        BerthResource.partition("fpga", "Exclusive"));

    cluster.create(lab("intolerant").gpus(1).pod());
    Advice ofTheEvent =
        await()
            .until(
                () -> Advice.in(cluster.awaitEvent(lab("intolerant"), "TooBig")), Advice::checked);
    follow(ofTheEvent.commands(), lab("intolerant"));

    cluster.run(lab("first").cpu("2"));
    cure(lab("large").cpu("4"), "queue lab to cpu=6");
    cure(lab("misspelt").label("berth.dev/queue", "labb"), "berth.dev/queue=lab");
    cure(
        lab("uninvited").cpu("1").label("berth.dev/queue", "closed"), "submitters of queue closed");
    cure(lab("stranger").cpu("1").label("berth.dev/queue", "shared"), "submitters of queue shared");
    cure(lab("picky").request(FPGA, "1"), "partitions of queue lab");
    cluster.run(lab("young").request(NIC, "1"));
    cluster.createPriorityClass("urgent", 1000);
    cure(lab("eager").request(NIC, "1").priorityClass("urgent"), "minRuntime of the policy");
  }

  private void cure(Workload workload, String words) throws Exception {
    Pod pod = workload.pod();
    cluster.create(pod);
    JsonNode why =
        new ObjectMapper()
            .readTree(
                await()
                    .until(
                        () ->
                            Cli.run(
                                    cluster,
                                    "why",
                                    pod.getMetadata().getName(),
                                    "-n=lab",
                                    "-o=json")
                                .out(),
                        answer -> answer.contains(words) && answer.contains("kubectl ")));
    follow(why.path("commands").valueStream().map(JsonNode::asText).toList(), workload);
  }

  private void follow(List<String> commands, Workload workload) throws Exception {
    assertThat(commands).isNotEmpty();
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-ec", String.join("\n", commands)).redirectErrorStream(true);
    Sandbox sandbox = cluster.sandbox();
    shell
        .environment()
        .put("PATH", sandbox.programs().path("kubectl").getParent() + ":/usr/bin:/bin");
    shell.environment().put("KUBECONFIG", sandbox.kubeconfig().toString());
    shell.environment().put("KUBECACHEDIR", sandbox.directory().resolve("kubectl").toString());
    Process process = shell.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as("%s: %s", commands, output).isZero();
    cluster.awaitRunning(workload, 1);
  }

  private void buildTheCluster() {
    var cordoned = node("cordoned").label("pool", "old").build();
    cordoned.getSpec().setUnschedulable(true);
    cluster.create(
        cordoned, node("db").label("pool", "db").taint("team", "db", "NoSchedule").build());
    cluster.create(
        node("gpu-1").rack("r1").gpus(2).build(),
        node("gpu-2").rack("r2").gpus(2).build(),
        node("small").label("pool", "small").cpu("4").memory("8Gi").build(),
        node("devices").resource(FPGA, "3").resource(NIC, "1").resource(TAPE, "1").build(),
        new PriorityClassBuilder()
            .withNewMetadata()
            .withName("polite")
            .endMetadata()
            .withValue(500)
            .withPreemptionPolicy("Never")
            .build());
    cluster.createPriorityClass("urgent", 1000);
    cluster.declare(
        queue("spark").max("cpu", 7),
        queue("owner").guarantee(FPGA, 3).guarantee(TAPE, 1),
        queue("guest"));
  }

  private static FakeNode node(String name) {
    return FakeNode.named(name).cpu("16").memory("64Gi");
  }

  private void mistakes() {
    waits(
        lab("typo").annotation("berth.dev/min-pods", "many"),
        "InvalidAnnotation",
        "berth.dev/min-pods is \"many\"");
    waits(
        lab("lost").label("berth.dev/queue", "nowhere"),
        "UnknownQueue",
        "berth.dev/queue names \"nowhere\"");
    waits(
        lab("gatecrasher").label("berth.dev/queue", "owner"),
        "QueueForbidden",
        "namespace lab is not among the submitters of queue owner");
    waits(
        lab("gated").spec(pod -> pod.addNewSchedulingGate("example.com/quota")),
        "Gated",
        "gate: example.com/quota");
    waits(
        lab("diskless")
            .spec(
                pod ->
                    pod.addNewVolume()
                        .withName("data")
                        .withNewPersistentVolumeClaim("corpus", false)
                        .endVolume()),
        "VolumeClaim",
        "claim corpus does not exist");
  }

  private void impossibleRequests() {
    waits(lab("huge").gpus(3), "TooBig", "asks for nvidia.com/gpu=3", "has nvidia.com/gpu=2")
        .detailed("with nvidia.com/gpu=3 free", "required 3, available 2");
    waits(
        inPool("ssd", lab("picky")),
        "NoMatchingNode",
        "selector or affinity pool=ssd (6 of 6 nodes)");
    waits(
        inPool("db", lab("intolerant")),
        "NoMatchingNode",
        "constraints: untolerated taint team=db:NoSchedule (1 of 6 nodes)");
    waits(
            inPool("old", lab("nostalgic")),
            "NoMatchingNode",
            "constraints: cordoned or not ready (1 of 6 nodes)")
        .detailed("kubectl uncordon cordoned");
  }

  private void fullNodes() {
    cluster.deploy(lab("hog").gpus(1), 4);
    waits(lab("late").gpus(1), "NoRoom", "asks for nvidia.com/gpu=1", GPUS_TAKEN)
        .detailed("required 1, available 0", "their priority is not lower", "pod lab/polite");
    waits(
        lab("polite").gpus(1).priorityClass("polite"),
        "NeverEvicts",
        "preemptionPolicy is Never",
        GPUS_TAKEN);

    cluster.run(withPort(inPool("small", lab("resident").cpu("2500m").memory("5Gi"))));
    waits(
            inPool("small", lab("wide").cpu("2").memory("6Gi")),
            "NoRoom",
            "asks for cpu=2, memory=6Gi",
            "small, has cpu=1500m, memory=3Gi")
        .detailed(" like small");
    waits(
        withPort(inPool("small", lab("twin"))),
        "PodConstraints",
        "pods: host port 8125/TCP in use (1 of 6 nodes)");
  }

  private void gangs() {
    Workload half = lab("half").gang(5);
    cluster.create(half.pod("half-other"));
    waits(half, "GangIncomplete", "2 of 5").detailed("Create 3 more pods");

    cluster.create(lab("split").gang(2).annotation("berth.dev/within", "rack").pod("split-other"));
    waits(
        lab("split").gang(2).annotation("berth.dev/within", "zone"),
        "MembersDisagree",
        "berth.dev/within is",
        "rack",
        "zone");

    Workload tight = lab("tight").gang(3).gpus(1).annotation("berth.dev/within", "rack");
    cluster.createAll(tight.pods(2));
    waits(tight, "TooBig", "room for at most 2 of its 3 pods in one rack");

    Workload ring = lab("ring").gang(2).gpus(1);
    cluster.createAll(List.of(ring.pod("ring-a"), ring.pod("ring-b")));
    expect(ring.pod("ring-a"), "NoRoom", "its 2 pods ask for nvidia.com/gpu=2", GPUS_TAKEN);
    cluster.create(ring.pod("ring-z"));
    expect(ring.pod("ring-z"), "GangFirst", "0 of its 2 pods run");
  }

  /** A Spark application's gang is its driver alone, so its executors are no incomplete gang. */
  private void maximums() {
    waits(
        Workload.named("spark", "greedy").cpu("8"),
        "AboveMaximum",
        "queue spark may use 7 cpu, and this asks for 8");
    Workload spark = Workload.named("spark", "app").gang(1).cpu("1").onlyOn("devices");
    cluster.createAll(spark.pods(96));
    cluster.awaitRunning(spark, 7);
    List<Pod> executors = cluster.waiting(spark);
    assertThat(executors).hasSize(89);
    expect(executors.get(88), "AtMaximum", "queue spark may use 7 cpu, uses 7, and this asks for 1")
        .detailed("Raise the max of queue spark to at least cpu=8");
  }

  private void evictionsInTheWay() {
    Workload stuck = Workload.named("guest", "stuck").request(TAPE, "1").graceSeconds(300);
    cluster.run(stuck.stopAfter(Kubelet.NEVER));
    waits(Workload.named("owner", "heir").request(TAPE, "1"), "RoomOnItsWay", "1 pod on devices")
        .detailed("victim guest/stuck", "gone by");

    cluster.run(lab("young").request(NIC, "1"));
    waits(lab("eager").request(NIC, "1").priorityClass("urgent"), "MinRuntime", "of 300s to go")
        .detailed("victim lab/young");

    Workload quorum = Workload.named("guest", "quorum").request(FPGA, "1");
    cluster.create(quorum.budget(3));
    cluster.deploy(quorum, 3);
    Workload owner = Workload.named("owner", "claimant").request(FPGA, "1");
    waits(owner, "Budget", "it needs 1 disruption, and the budget allows 0")
        .detailed("budget guest/quorum");
    cluster.awaitEvent(owner, "Budget");
    waits(
        Workload.named("guest", "more").cpu("1"),
        "BorrowingBlocked",
        "budgets block a reclaim: queue guest");
  }

  private Cause waits(Workload workload, String reason, String... cause) {
    cluster.create(workload.pod());
    return expect(workload.pod(), reason, cause);
  }

  private Cause expect(Pod pod, String reason, String... cause) {
    causes.add(new Cause(pod, reason, List.of(cause), new ArrayList<>()));
    return causes.get(causes.size() - 1);
  }

  private void check(Cause cause) {
    String name = cause.pod().getMetadata().getName();
    String namespace = "-n=" + cause.pod().getMetadata().getNamespace();
    await()
        .untilAsserted(
            () -> {
              String answer = Cli.run(cluster, "why", name, namespace).output();
              List<String> lines = answer.lines().toList();
              assertThat(lines.get(0)).as(name).hasSizeBetween(20, 200);
              assertThat(lines.get(1))
                  .as(name)
                  .containsPattern("^What would change it: |: No change that Berth tried");
              assertThat(lines.stream().filter(line -> line.startsWith("It waits because")))
                  .as(name)
                  .singleElement()
                  .asString()
                  .contains(cause.words());
              assertThat(answer).contains("Waiting (" + cause.reason() + ")");
              cause.details().forEach(detail -> assertThat(answer).contains(detail));
              assertThat(cluster.eventsAbout(cause.pod()))
                  .as("Events of %s", name)
                  .filteredOn(event -> event.getReason().equals(cause.reason()))
                  .singleElement()
                  .satisfies(
                      event ->
                          assertThat(event.getMessage())
                              .contains(cause.words())
                              .contains(". What "));
            });
  }

  private static Workload lab(String name) {
    return Workload.named("lab", name);
  }

  private static Workload inPool(String pool, Workload workload) {
    return workload.spec(pod -> pod.addToNodeSelector("pool", pool));
  }

  private static Workload withPort(Workload workload) {
    return workload.spec(
        pod ->
            pod.editFirstContainer()
                .addNewPort()
                .withContainerPort(8125)
                .withHostPort(8125)
                .endPort()
                .endContainer());
  }
}
