// Import this first: the rest of the test file then runs in a network namespace of its own.
import { moveIntoOwnNetwork } from "../../../tools/lan.mjs";

moveIntoOwnNetwork();
