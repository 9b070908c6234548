/** Clears booked room in time, and keeps it until its pods come. */
@NullMarked
package dev.berth.core.reservations;

import org.jspecify.annotations.NullMarked;
