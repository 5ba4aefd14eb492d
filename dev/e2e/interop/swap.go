// Swap reads each TYPE.binpb and TYPE.protojson in one folder with the generated Go, and writes it to
// another folder in the other encoding.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	_ "blanketops.invalid/contract/gen/go/blanketops/contract/v1alpha1"
	_ "blanketops.invalid/contract/gen/go/blanketops/environments/v1"
	_ "blanketops.invalid/contract/gen/go/blanketops/environments/v1alpha1"
	_ "blanketops.invalid/contract/gen/go/blanketops/environments/v1beta1"
	_ "blanketops.invalid/contract/gen/go/blanketops/events/v1"
	_ "blanketops.invalid/contract/gen/go/blanketops/events/v1alpha1"
	_ "blanketops.invalid/contract/gen/go/blanketops/events/v1beta1"
	_ "blanketops.invalid/contract/gen/go/blanketops/networks/v1"
	_ "blanketops.invalid/contract/gen/go/blanketops/networks/v1alpha1"
	_ "blanketops.invalid/contract/gen/go/blanketops/networks/v1beta1"
	_ "blanketops.invalid/contract/gen/go/blanketops/sources/v1"
	_ "blanketops.invalid/contract/gen/go/blanketops/sources/v1alpha1"
	_ "blanketops.invalid/contract/gen/go/blanketops/sources/v1beta1"
	_ "blanketops.invalid/contract/gen/go/strata/manifest/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func main() {
	files, err := os.ReadDir(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		if err := swap(os.Args[1], os.Args[2], file.Name()); err != nil {
			log.Fatalf("%s: %v", file.Name(), err)
		}
	}
}

func swap(from, to, file string) error {
	name := strings.TrimSuffix(file, filepath.Ext(file))
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(name))
	if err != nil {
		return err
	}
	read, write, extension := proto.Unmarshal, protojson.Marshal, ".protojson"
	if filepath.Ext(file) == extension {
		read, write, extension = protojson.Unmarshal, proto.Marshal, ".binpb"
	}

	data, err := os.ReadFile(filepath.Join(from, file))
	if err != nil {
		return err
	}
	message := messageType.New().Interface()
	if err := read(data, message); err != nil {
		return err
	}
	if data, err = write(message); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, name+extension), data, 0o644)
}
