/** Turns the pools and strategies of Storm's Resource Aware Scheduler into Queues and a policy. */
@NullMarked
package dev.berth.importer.storm;

import org.jspecify.annotations.NullMarked;
