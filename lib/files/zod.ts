// Packages are imported by their full names, each in one file, so that a script in any project can
// import riffloop without sharing its import map.
// Import this file as `* as z`, which lets a bundle leave out the parts that are not used.
export * from "npm:zod@4.6.7";
