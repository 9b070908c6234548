package dev.berth.cli;

import dev.berth.demo.RealStage;
import dev.berth.demo.SimulatedConsole;
import dev.berth.demo.SimulatedStage;
import dev.berth.demo.Story;
import dev.berth.sandbox.Programs;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description =
        "Start a cluster with fake nodes on this machine, and show what Berth does on it.")
final class DemoCommand implements Callable<Integer> {
  enum Cluster {
    REAL,
    SIMULATOR
  }

  @Spec CommandSpec command;

  @Option(
      names = "--cluster",
      paramLabel = "real|simulator",
      description = "Where to run (default: real if its programs can be had, else simulator).")
  @Nullable Cluster cluster;

  @Option(names = "--exit", description = "Stop after the story, and serve no console.")
  boolean exit;

  @Option(
      names = "--empty",
      description = "Skip the story: start the real cluster with its nodes, and no queue or pod.")
  boolean empty;

  @Override
  public Integer call() throws Programs.UnavailableException, InterruptedException {
    if (empty && (exit || cluster == Cluster.SIMULATOR)) {
      throw new ParameterException(
          command.commandLine(), "--empty goes with neither --exit nor --cluster simulator");
    }
    PrintWriter out = command.commandLine().getOut();
    Programs programs = cluster == Cluster.SIMULATOR ? null : findPrograms();
    if (programs == null) {
      runSimulator(out);
    } else {
      runRealCluster(programs, out);
    }
    return ExitCode.OK;
  }

  private void runSimulator(PrintWriter out) {
    out.println("This is the simulator: Berth's planner on a simulated cluster.\n");
    if (exit) {
      Story.tell(new SimulatedStage(), out);
    } else {
      System.setProperty("quarkus.http.host", "127.0.0.1");
      System.setProperty("quarkus.http.port", "0");
      System.setProperty("quarkus.management.host", "127.0.0.1");
      System.setProperty("quarkus.management.port", "0");
      System.setProperty("quarkus.log.level", "WARN");
      Boot.run(SimulatedConsole.class);
    }
  }

  private void runRealCluster(Programs programs, PrintWriter out) throws InterruptedException {
    out.println(
        "Starting etcd, kube-apiserver, kube-controller-manager, kube-scheduler and Berth on loopback.\n");
    try (RealStage stage = RealStage.start(programs)) {
      if (empty) {
        Story.addNodes(stage, out);
      } else {
        Story.tell(stage, out);
      }
      if (!exit) {
        stayUp(stage.handOver(), out);
      }
    }
  }

  private static void stayUp(String directions, PrintWriter out) throws InterruptedException {
    out.println();
    out.println(directions);
    Thread.currentThread().join();
  }

  private @Nullable Programs findPrograms() throws Programs.UnavailableException {
    PrintWriter err = command.commandLine().getErr();
    try {
      return Programs.find(err::println);
    } catch (Programs.UnavailableException unavailable) {
      if (cluster == Cluster.REAL || empty) {
        throw unavailable;
      }
      err.println(
          "Using the simulator instead of a real control plane: "
              + unavailable.getMessage()
              + "\n");
      return null;
    }
  }
}
