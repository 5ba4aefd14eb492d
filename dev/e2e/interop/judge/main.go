// Judge prints the violations of each line of its input as a line of JSON.
// With a number as its argument, it prints the mean microseconds of a check over so many rounds instead.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"time"

	"blanketops.invalid/contract/bindings/go/contract"
)

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	lines := bytes.Split(bytes.TrimSpace(input), []byte("\n"))
	if len(os.Args) > 1 {
		rounds, err := strconv.Atoi(os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		measure(lines, rounds)
		return
	}
	encoder := json.NewEncoder(os.Stdout)
	for _, line := range lines {
		if err := encoder.Encode(contract.Check(line)); err != nil {
			log.Fatal(err)
		}
	}
}

func measure(lines [][]byte, rounds int) {
	// The first call loads the tables.
	contract.Check(lines[0])
	started := time.Now()
	for round := 0; round < rounds; round++ {
		for _, line := range lines {
			if found := contract.Check(line); len(found) > 0 {
				log.Fatal(found)
			}
		}
	}
	fmt.Println(time.Since(started).Seconds() * 1e6 / float64(rounds*len(lines)))
}
