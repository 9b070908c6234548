package dev.berth.demo;

import dev.berth.core.usage.Hours;
import dev.berth.demo.Stage.Note;
import dev.berth.demo.Stage.Scene;
import dev.berth.demo.Stage.Task;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Submits four Jobs, and tells what the cluster then does. Every figure is read from it. */
public final class Story {
  private static final int RACKS = 3;
  private static final int NODES_PER_RACK = 2;
  private static final int GPUS_PER_NODE = 4;
  private static final int RESEARCH_GPUS = 16;
  private static final int VISION_GPUS = 8;

  private static final Task TRAIN = new Task("vision", "train", 4, 2, true, "36h");
  private static final Task SWEEP = new Task("vision", "sweep", 16, 1, false, null);
  private static final Task FINETUNE = new Task("research", "finetune", 2, 3, true, null);
  private static final Task EVALUATE = new Task("vision", "evaluate", 1, 4, false, null);

  /** Between the first steps, on a stage that can skip time. */
  private static final Duration PAUSE = Duration.ofHours(6);

  static final Duration SKIPPED = PAUSE.multipliedBy(4);

  private final Stage stage;
  private final PrintWriter out;
  private final RackPicture picture;

  private Story(Stage stage, PrintWriter out, RackPicture picture) {
    this.stage = stage;
    this.out = out;
    this.picture = picture;
  }

  /** Adds the story's nodes, and returns their names rack by rack. */
  public static List<String> addNodes(Stage stage, PrintWriter out) {
    List<Node> nodes = FakeNode.racks(RACKS, NODES_PER_RACK, node -> node.gpus(GPUS_PER_NODE));
    stage.addNodes(nodes);
    out.println(
        "The cluster has %d racks of %d nodes, with %d GPUs each."
            .formatted(RACKS, NODES_PER_RACK, GPUS_PER_NODE));
    return nodes.stream().map(node -> node.getMetadata().getName()).toList();
  }

  public static void tell(Stage stage, PrintWriter out) {
    List<String> names = addNodes(stage, out);
    List<List<String>> racks =
        IntStream.range(0, RACKS)
            .mapToObj(rack -> names.subList(rack * NODES_PER_RACK, (rack + 1) * NODES_PER_RACK))
            .toList();
    stage.addTeam(FINETUNE.team(), RESEARCH_GPUS);
    stage.addTeam(TRAIN.team(), VISION_GPUS);
    Story story = new Story(stage, out, new RackPicture(racks, GPUS_PER_NODE));
    story.say(
        "Team research is guaranteed %d GPUs, and team vision %d. All pods have the same priority."
            .formatted(RESEARCH_GPUS, VISION_GPUS));
    story.landInOneRack();
    story.pause();
    story.borrow();
    story.pause();
    story.reclaim();
    story.pause();
    story.comeBack();
    story.pause();
    story.foretell();
    story.addUp();
  }

  private void pause() {
    if (stage.skip(PAUSE)) {
      say("   Then %d hours pass.".formatted(PAUSE.toHours()));
    }
  }

  private void landInOneRack() {
    Scene scene = run("1. Vision starts the job train (T)", TRAIN);
    say("   Racks used: %d.".formatted(picture.racksOf(scene.running(TRAIN))));
  }

  private void borrow() {
    Scene scene = run("2. Research is idle, so vision borrows for the job sweep (S)", SWEEP);
    int used = scene.seats().stream().mapToInt(Stage.Seat::gpus).sum();
    say("   Vision uses %d GPUs, and %d of them are borrowed.".formatted(used, used - VISION_GPUS));
  }

  private void reclaim() {
    run("3. Research returns with the job finetune (F)", FINETUNE);
    Scene scene =
        stage.await(
            "Berth's Events",
            now -> {
              int displaced = SWEEP.pods() - now.running(SWEEP).size();
              return displaced > 0
                  && now.evicted().size() >= displaced
                  && !waitingOf(SWEEP, now).isEmpty();
            });
    say(
        "   It needed %d GPUs. Pods evicted: %d. Pods of train still running: %d."
            .formatted(
                FINETUNE.pods() * FINETUNE.gpusEach(),
                scene.evicted().size(),
                scene.running(TRAIN).size()));
    say("");
    quote("An evicted pod was told", scene.evicted().get(0));
    quote("Its replacement is told", waitingOf(SWEEP, scene).get(0));
  }

  private void comeBack() {
    say("");
    say("4. Research deletes finetune, and sweep borrows the GPUs again.");
    stage.delete(FINETUNE);
    Scene scene = drawOnceRunning(SWEEP);
    say(
        "   Pods of sweep running: %d. It is a plain Job, with no podFailurePolicy."
            .formatted(scene.running(SWEEP).size()));
  }

  private void foretell() {
    say("");
    say(
        "5. Vision submits the job evaluate, which needs %d GPUs. When will it start?"
            .formatted(EVALUATE.gpusEach()));
    stage.submit(EVALUATE);
    stage.await("an expected start", now -> stage.expectedStart(EVALUATE).isPresent());
    Stage.Start start = stage.expectedStart(EVALUATE).orElseThrow();
    say("");
    say(
        "   The job train declared a runtime of %s, so Berth expects evaluate to start in %d hours."
            .formatted(TRAIN.runtime(), start.after().plusMinutes(30).toHours()));
    say("     " + start.note());
  }

  /** The real cluster has run for seconds, which would be a few hundredths of an hour. */
  private void addUp() {
    Map<String, Hours> queues = stage.gpuHours();
    boolean brief = queues.values().stream().allMatch(hours -> hours.used() < 10);
    int scale = brief ? 3600 : 1;
    String row = "     %-10s %6s %9s %6s %6s %7s";
    say("");
    say("6. Who used what, in GPU-%s:".formatted(brief ? "seconds" : "hours"));
    say("");
    say(row.formatted("QUEUE", "USED", "BORROWED", "LENT", "LOST", "WAITED"));
    queues.forEach(
        (queue, hours) ->
            say(
                row.formatted(
                    queue,
                    Math.round(scale * hours.used()),
                    Math.round(scale * hours.borrowed()),
                    Math.round(scale * hours.lent()),
                    Math.round(scale * hours.lost()),
                    Math.round(scale * hours.waited()))));
  }

  private static List<Note> waitingOf(Task task, Scene scene) {
    return scene.waiting().stream().filter(note -> note.pod().startsWith(task.name())).toList();
  }

  private Scene run(String heading, Task task) {
    say("");
    say(
        "%s: %s%d pods of %d GPU%s."
            .formatted(
                heading,
                task.gang() ? "a gang of " : "",
                task.pods(),
                task.gpusEach(),
                task.gpusEach() == 1 ? "" : "s"));
    stage.submit(task);
    return drawOnceRunning(task);
  }

  private Scene drawOnceRunning(Task task) {
    Scene scene =
        stage.await(task.name() + " to start", now -> now.running(task).size() == task.pods());
    say("");
    picture.draw(scene.seats()).forEach(line -> say("     " + line));
    say("");
    return scene;
  }

  private void quote(String lead, Note note) {
    say("   " + lead + ":");
    say("     " + note.message());
  }

  private void say(String line) {
    out.println(line);
    out.flush();
  }
}
