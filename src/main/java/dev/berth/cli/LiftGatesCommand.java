package dev.berth.cli;

import dev.berth.kube.Clients;
import dev.berth.kube.actuator.LeftGates;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "lift-gates",
    description = "Lift Berth's gate from every pod, once Berth is gone. helm uninstall runs this.")
final class LiftGatesCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Override
  public Integer call() throws InterruptedException {
    try (KubernetesClient client = Clients.connect(Clients.configuration())) {
      command.commandLine().getOut().println("Pods that had the gate: " + LeftGates.lift(client));
    }
    return ExitCode.OK;
  }
}
