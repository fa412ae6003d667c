// Packages are imported by their full names, each in one file, so that a script in any project can
// import riffloop without sharing its import map.
export { z } from "npm:zod@4.6.7";
